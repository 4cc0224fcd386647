"""For gdb: steps through main one instruction at a time, and writes what each frame shows there to record.json."""

import json

import gdb


def scalars(name, value):
    """Pointers are left out, since they differ from build to build."""
    kind = value.type.strip_typedefs()
    if kind.code == gdb.TYPE_CODE_STRUCT:
        for field in kind.fields():
            yield from scalars(f"{name}.{field.name}", value[field])
    elif kind.code == gdb.TYPE_CODE_ARRAY:
        for index in range(min(kind.range()[1] + 1, 4)):
            yield from scalars(f"{name}[{index}]", value[index])
    elif kind.code != gdb.TYPE_CODE_PTR and not value.is_optimized_out:
        yield name, str(value)


def variables(frame):
    block = frame.block()
    while True:
        for symbol in block:
            if symbol.is_argument or symbol.is_variable:
                try:
                    yield from scalars(f"{symbol.name}:{symbol.line}", symbol.value(frame))
                except gdb.error:
                    pass
        if block.function:
            return
        block = block.superblock


def frames():
    frame = gdb.newest_frame()
    while frame:
        shown = {"function": frame.name(), "line": frame.find_sal().line, "values": dict(variables(frame))}
        caller = frame.older()
        while caller and caller.type() == gdb.TAILCALL_FRAME:
            caller = caller.older()
        if frame.type() == gdb.NORMAL_FRAME and caller:
            shown["caller"] = [int(caller.read_register(name))
                               for name in ("rip", "rsp", "rbx", "rbp", "r12", "r13", "r14", "r15")]
        yield shown
        frame = frame.older()


gdb.execute("break *main")
gdb.execute("set environment LD_BIND_NOW 1")
gdb.execute("run")
steps = []
top = int(gdb.newest_frame().read_register("rsp"))
while int(gdb.newest_frame().read_register("rsp")) <= top:
    if gdb.newest_frame().function() and not gdb.solib_name(gdb.newest_frame().pc()):
        steps.append(list(frames()))
    gdb.execute("stepi", to_string=True)
with open("record.json", "w") as out:
    json.dump(steps, out)
