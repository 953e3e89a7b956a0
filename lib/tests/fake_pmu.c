#include "fake_pmu.h"

#include <errno.h>
#include <string.h>

static bool is_hardware(const struct perf_event_attr *attr)
{
    return attr->type != PERF_TYPE_SOFTWARE;
}

static int hardware_in_group(const struct fake_pmu *fake, int leader)
{
    int count = 0;
    for (const struct fake_event *event = fake->events; event < fake->events + FAKE_FDS; event++)
        count += event->is_open && event->leader == leader && is_hardware(&event->attr);
    return count;
}

uint64_t fake_rate(uint32_t type, uint64_t config)
{
    return 1 + (config & 0xff) + 16 * (config >> 16 & 1) + 32 * (uint64_t)type;
}

/* Each read advances one step too, as the code round a real read would. */
static void advance(struct fake_pmu *fake, uint64_t steps, bool is_multiplexed)
{
    for (struct fake_event *event = fake->events; event < fake->events + FAKE_FDS; event++) {
        if (!event->is_open || !fake->events[event->leader].is_enabled)
            continue;
        int hardware = hardware_in_group(fake, event->leader);
        uint64_t running = hardware > fake->counters - fake->held ? 0
                           : hardware && is_multiplexed           ? steps / 2
                                                                  : steps;
        event->enabled_ns += steps;
        event->running_ns += running;
        if (is_hardware(&event->attr))
            event->value +=
                (uint64_t)((double)(running * fake_rate(event->attr.type, event->attr.config)) *
                           fake->scale);
    }
}

void fake_pmu_work(struct fake_pmu *fake, uint64_t steps)
{
    fake->stretches++;
    advance(fake, steps, fake->multiplex_every > 0 && fake->stretches % fake->multiplex_every == 0);
}

static int refusal(const struct fake_pmu *fake, const struct perf_event_attr *attr, int leader_fd)
{
    if (fake->open_error || (fake->hardware_error && is_hardware(attr)))
        return fake->open_error ? fake->open_error : fake->hardware_error;
    bool is_instructions =
        attr->type == PERF_TYPE_HARDWARE && (uint32_t)attr->config == PERF_COUNT_HW_INSTRUCTIONS;
    if ((fake->rejects_pmu_in_config && attr->config >> 32) ||
        (fake->only_instructions && !is_instructions))
        return ENOENT;
    if (fake->open_fds == (fake->most_fds ? fake->most_fds : FAKE_FDS))
        return EMFILE;
    bool overfills =
        leader_fd >= 0 && is_hardware(attr) && hardware_in_group(fake, leader_fd) == fake->counters;
    return fake->checks_at_open && overfills ? EINVAL : 0;
}

static int fake_open(void *context, struct perf_event_attr *attr, int cpu, int leader_fd)
{
    struct fake_pmu *fake = context;
    fake->last_attr = *attr;
    fake->last_cpu = cpu;
    errno = refusal(fake, attr, leader_fd);
    if (errno != 0)
        return -1;
    int fd = 0;
    while (fake->events[fd].is_open)
        fd++;
    fake->events[fd] =
        (struct fake_event){true, !attr->disabled, leader_fd < 0 ? fd : leader_fd, *attr, 0, 0, 0};
    fake->open_fds++;
    return fd;
}

static int fake_ioctl(void *context, int fd, unsigned request)
{
    ((struct fake_pmu *)context)->events[fd].is_enabled = request == PERF_EVENT_IOC_ENABLE;
    return 0;
}

static ssize_t fake_read(void *context, int fd, void *buffer, size_t bytes)
{
    struct fake_pmu *fake = context;
    advance(fake, 1, false);
    uint64_t words[3 + FAKE_FDS] = {0, fake->events[fd].enabled_ns, fake->events[fd].running_ns};
    for (const struct fake_event *event = fake->events; event < fake->events + FAKE_FDS; event++)
        if (event->is_open && event->leader == fd)
            words[3 + words[0]++] = event->value;
    size_t length = (size_t)(3 + words[0]) * sizeof *words;
    errno = ENOSPC;
    if (bytes < length)
        return -1;
    length -= fake->reads_short ? sizeof *words : 0;
    memcpy(buffer, words, length);
    return (ssize_t)length;
}

static void fake_close(void *context, int fd)
{
    struct fake_pmu *fake = context;
    fake->events[fd].is_open = false;
    fake->open_fds--;
}

void fake_pmu_start(struct fake_pmu *fake, int counters)
{
    *fake = (struct fake_pmu){.counters = counters,
                              .scale = 1,
                              .calls = {fake_open, fake_ioctl, fake_read, fake_close, fake}};
}
