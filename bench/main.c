/* Registers the families of kernels, in the order of the survey and its report. */
#include "kernels/kernels.h"
#include "kernels/vector.h"

int main(int argc, char **argv)
{
    ms_suite *suite = ms_suite_new();
    add_chase_kernel(suite);
    add_geometry_kernels(suite);
    add_l1i_kernel(suite);
    add_probe_kernels(suite);
    add_tlb_kernel(suite);
    add_bandwidth_kernels(suite);
    add_loaded_kernel(suite);
    add_access_kernels(suite);
    add_strided_kernel(suite);
    add_matmul_kernels(suite);
    add_miss_findings(suite);
    add_contention_kernels(suite);
    add_ping_pong_kernel(suite);
    add_group_findings(suite);
    add_sync_kernel(suite);
    add_code_kernel(suite);
    add_branch_kernel(suite);
    add_calibration_kernels(suite);
    add_vector_option(suite);
    return ms_main(suite, argc, argv);
}
