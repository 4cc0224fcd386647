/* With -z noseparate-code, code and constants are one segment, which starts on a huge page. This makes it end on one
   too, so that the kernel can map all of it in huge pages: see huge_pages.h. */
SECTIONS {
    .padding : { BYTE(0) . = ALIGN(2M); }
} INSERT AFTER .gcc_except_table;
