/* How many CPUs the process may use, for a bare -N. Quotas are rounded up to whole CPUs. */
#ifndef RTS_CPUS_H
#define RTS_CPUS_H

/* From 1 to limit: the least of the affinity mask and the cgroup v1 and v2 quotas. */
unsigned cpus_usable(unsigned limit);

/* limit, lowered by the quotas that the files process/cgroup and process/mountinfo lead to. */
unsigned cpus_within_cgroups(const char *process, unsigned limit);

/* limit, lowered by each quota from the directory mount + group up to mount. */
unsigned cpus_within_quota(const char *mount, const char *group, unsigned limit);

#endif
