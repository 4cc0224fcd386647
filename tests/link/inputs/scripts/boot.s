	.section .vectors,"a"
	.balign 8
	.long 0x1badb002, 0, -0x1badb002
	.quad stack_top

	.text
	.globl _start
_start:	movabs $main, %rax
	jmp *%rax

	.section .commands.20,"a"
second:	.quad 2
	.section .commands.10,"a"
first:	.quad 1
