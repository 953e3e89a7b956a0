/* Gives the model the caches that a survey has measured. */
#pragma once

#include "sweep/job.h"

/* Gives the model the capacities and the TLB that the job's rows show, where they show them. */
bool ms__model_measured_caches(struct job *job, struct error *error);

/* The same from another run, and with what its machine advertised where it shows nothing. */
bool ms__model_machine(struct geometry *geometry, const ms_suite *suite, const struct run *run,
                       struct error *error);
