#include "support/vector.h"

int main(int argc, char **argv)
{
    ms_suite *suite = ms_suite_new();
#define HEADING(text) ms_heading(suite, text);
#define FAMILY(name) add_##name(suite);
    FAMILIES
    add_vector_option(suite);
    return ms_main(suite, argc, argv);
}
