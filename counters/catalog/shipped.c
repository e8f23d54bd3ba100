/* The files of metrics/, built in so that a moved binary still works. */
#define X(file) ".asciz \"" #file "\"\n.incbin \"metrics/" #file "\"\n.byte 0\n"
__asm__(".pushsection .rodata\n"
        ".globl gg_shipped_metrics\n"
        ".hidden gg_shipped_metrics\n"
        "gg_shipped_metrics:\n" GG_METRIC_FILES ".byte 0\n"
        ".popsection\n");
