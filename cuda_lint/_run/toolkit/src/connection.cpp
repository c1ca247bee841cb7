// Talks to the simulator, which is the program's parent process. A program that was started alone becomes that parent.
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>
#include <unwind.h>

#ifdef __APPLE__
#include <dlfcn.h>
#include <mach-o/dyld.h>
#else
#include <link.h>
#include <sys/prctl.h>
#endif

#include "remote.h"

namespace {

// These numbers are those of `runtime/connection.py`.
enum Message : uint64_t { CALL, REPLY };
enum Request : uint64_t { RETURN, READ, READ_TEXT, WRITE, PRINT, INVOKE, MAP, PROTECT, LOCATE, EXIT };
constexpr size_t CHUNK = 1 << 18;
constexpr int MOST_FRAMES = 24, MOST_ARGUMENTS = 28, NAME_BYTES = 48;
constexpr int NOT_RUN = 2;  // the exit status of a program that we could not run to its end
const char CONNECTION[] = "CUDA_LINT_CONNECTION";

struct Call {
  uint64_t kind, thread, frameCount, argumentCount;
  char name[NAME_BYTES];
  uint64_t frames[MOST_FRAMES], arguments[MOST_ARGUMENTS];
};

int channel = -1, sharedMemory = -1;
bool isForked = false;
pthread_mutex_t lock;
uint64_t threadCount = 0;
__thread uint64_t threadNumber = 0;
// The program's memory is only ever copied to and from here, so a bad pointer faults between two messages.
char staging[CHUNK];
struct sigaction earlierHandlers[2];

[[noreturn]] void fail(const char* problem) {
  fflush(nullptr);
  fprintf(stderr, "cuda-lint: error: %s\n", problem);
  _exit(NOT_RUN);
}

void transmit(const void* bytes, size_t size) {
  for (const char* at = (const char*)bytes; size;) {
    const ssize_t sent = write(channel, at, size);
    if (sent < 0 && errno != EINTR) fail("the simulator has gone");
    if (sent > 0) at += sent, size -= sent;
  }
}

void receive(void* bytes, size_t size) {
  for (char* at = (char*)bytes; size;) {
    const ssize_t got = read(channel, at, size);
    if (got == 0 || (got < 0 && errno != EINTR)) fail("the simulator has gone");
    if (got > 0) at += got, size -= got;
  }
}

void reply(uint64_t value, const void* bytes = nullptr, size_t size = 0) {
  if (size) memcpy(staging, bytes, size);
  const uint64_t head[] = {REPLY, value, size, 0};
  transmit(head, sizeof head);
  transmit(staging, size);
}

// Replies with the file that holds some code, and with the code's address as that file's debugging information has it.
void locate(uint64_t address) {
  struct Found { uint64_t address; const char* path; } found = {address, nullptr};
#ifdef __APPLE__
  Dl_info image;
  if (dladdr((void*)address, &image)) found = {address - (uint64_t)image.dli_fbase, image.dli_fname};
#else
  dl_iterate_phdr([](dl_phdr_info* image, size_t, void* data) {
    Found& found = *(Found*)data;
    for (int at = 0; at < image->dlpi_phnum; ++at) {
      const auto& segment = image->dlpi_phdr[at];
      if (segment.p_type == PT_LOAD && found.address - image->dlpi_addr - segment.p_vaddr < segment.p_memsz) {
        found = {found.address - image->dlpi_addr, image->dlpi_name};
        return 1;
      }
    }
    return 0;
  }, &found);
#endif
  reply(found.address, found.path, found.path ? strlen(found.path) : 0);
}

// Does what the simulator asks for, until it gives the call's result.
int serve() {
  for (;;) {
    uint64_t words[5];
    receive(words, sizeof words);
    char* const address = (char*)words[1];
    const size_t size = words[2];
    switch (words[0]) {
      case RETURN: return int(words[1]);
      case READ: reply(0, address, size); break;
      case READ_TEXT: reply(0, address, strnlen(address, CHUNK)); break;
      case WRITE: receive(staging, size), memcpy(address, staging, size), reply(0); break;
      case PRINT: receive(staging, size), fwrite(staging, 1, size, stdout); break;
      case INVOKE: ((void (*)(uint64_t, uint64_t, uint64_t))address)(words[2], words[3], words[4]), reply(0); break;
      case MAP: reply((uint64_t)mmap(nullptr, size, PROT_NONE, MAP_SHARED | MAP_NORESERVE, sharedMemory, 0)); break;
      case PROTECT: mprotect(address, size, int(words[3])); break;
      case LOCATE: locate(words[1]); break;
      case EXIT: fflush(nullptr), _exit(int(words[1]));
    }
  }
}

_Unwind_Reason_Code noteFrame(_Unwind_Context* context, void* data) {
  Call& call = *(Call*)data;
  int isExact = 0;  // else it is a return address, which may belong to the next line
  const uint64_t address = _Unwind_GetIPInfo(context, &isExact);
  if (address) call.frames[call.frameCount++] = address - !isExact;
  return call.frameCount < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

// The simulator says whether the access may be tried again: it protects pages to see the host touch them.
void onFault(int signal, siginfo_t* fault, void*) {
  const int saved = errno;
  const bool isFromAccess = fault->si_code > 0;
  if (isForked || !isFromAccess || !__cl::remote("__clFault", {(uint64_t)fault->si_addr})) {
    sigaction(signal, &earlierHandlers[signal == SIGBUS], nullptr);
    if (!isFromAccess) raise(signal);
  }
  errno = saved;
}

[[noreturn]] void becomeSimulator(int count, char** words) {
  static char self[4096];
#ifdef __APPLE__
  uint32_t size = sizeof self;
  if (_NSGetExecutablePath(self, &size)) fail("the program cannot find its own file");
#else
  if (readlink("/proc/self/exe", self, sizeof self - 1) < 0) fail("the program cannot find its own file");
#endif
  const char* const start[] = {CUDA_LINT_PYTHON, "-P", "-m", "cuda_lint", "run", "--program", self, "--"};
  const int length = sizeof start / sizeof *start, command = 3;
  char** line = (char**)calloc(length + count + 1, sizeof *line);
  memcpy(line, start, sizeof start);
  memcpy(line + length, words, count * sizeof *line);
  execv(line[0], line);
  line[command] = (char*)"cuda-lint";
  execvp(line[command], line + command);
  fail("this program runs on cuda-lint's simulator, and cuda-lint is not installed");
}

// It runs before the constructors of the program's own variables, which may use the device. Those of a shared library
// run earlier still, so each unit calls it too.
__attribute__((constructor(101))) void connectOnce(int count, char** words) {
  if (channel >= 0) return;
  const char* given = getenv(CONNECTION);
  if (!given || sscanf(given, "%d,%d", &channel, &sharedMemory) != 2) becomeSimulator(count, words);
  unsetenv(CONNECTION);
  fcntl(channel, F_SETFD, FD_CLOEXEC);
  fcntl(sharedMemory, F_SETFD, FD_CLOEXEC);
#ifndef __APPLE__
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif

  pthread_mutexattr_t recursive;
  pthread_mutexattr_init(&recursive);
  pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutex_init(&lock, &recursive);
  pthread_atfork(nullptr, nullptr, [] { isForked = true, close(channel); });

  struct sigaction handler = {};
  handler.sa_sigaction = onFault;
  handler.sa_flags = SA_SIGINFO | SA_NODEFER;
  sigaction(SIGSEGV, &handler, &earlierHandlers[0]);
  sigaction(SIGBUS, &handler, &earlierHandlers[1]);
}

}  // namespace

extern "C" void __clAddUnit(const char* description, int count, char** words) {
  connectOnce(count, words);
  __clUnit(description);
}

int __cl::remote(const char* name, std::initializer_list<uint64_t> arguments) {
  if (isForked) fail("the device is not supported in a process that fork() made");
  Call call = {CALL};
  strncpy(call.name, name, NAME_BYTES - 1);
  for (uint64_t argument : arguments) call.arguments[call.argumentCount++] = argument;
  _Unwind_Backtrace(noteFrame, &call);
  pthread_mutex_lock(&lock);
  call.thread = threadNumber ? threadNumber : threadNumber = ++threadCount;
  transmit(&call, sizeof call);
  const int result = serve();
  pthread_mutex_unlock(&lock);
  return result;
}
