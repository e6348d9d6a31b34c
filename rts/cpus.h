/* How many CPUs the process may use, for a bare -N. */
#ifndef RTS_CPUS_H
#define RTS_CPUS_H

/* From 1 to limit: the least of the affinity mask and the cgroup v2 quotas, rounded up. */
unsigned cpus_usable(unsigned limit);

/* limit, lowered by each cpu.max from the directory mount + group up to mount. */
unsigned cpus_within_quota(const char *mount, const char *group, unsigned limit);

#endif
