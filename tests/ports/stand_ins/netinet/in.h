/* The simulator takes its timings from shared/os/host.h, which mentions this. */
struct sockaddr_in;
