// Mesa unloads its driver when the last context goes, and LeakSanitizer then takes what the driver's globals
// pointed to for a leak. Keeping every library loaded avoids that without suppressing leaks of GL objects.

extern "C" int dlclose(void* /*library*/) { return 0; }
