/* Preloaded, it hides all that is newer than AVX2 from every library in a process.
   ONNX Runtime has no setting for that. Linux traps CPUID for us, and we edit its answer. */
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

static void answer(int number, siginfo_t *info, void *context) {
    greg_t *r = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (*(unsigned short *)r[REG_RIP] != 0xa20f) { /* a real fault */
        signal(number, SIG_DFL);
        return;
    }
    unsigned leaf = r[REG_RAX], part = r[REG_RCX], a, b, c, d;
    syscall(SYS_arch_prctl, ARCH_SET_CPUID, 1);
    __cpuid_count(leaf, part, a, b, c, d);
    syscall(SYS_arch_prctl, ARCH_SET_CPUID, 0);
    if (leaf == 7 && part == 0) /* AVX-512 and AMX */
        b &= ~0xdc230000, c &= ~0x5842, d &= ~0x03c0010c;
    if (leaf == 7 && part == 1) /* VNNI, bfloat16 and AVX10 */
        a = d = 0;
    r[REG_RAX] = a, r[REG_RBX] = b, r[REG_RCX] = c, r[REG_RDX] = d;
    r[REG_RIP] += 2;
}

__attribute__((constructor)) static void start(void) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = answer, .sa_flags = SA_SIGINFO}, 0);
    syscall(SYS_arch_prctl, ARCH_SET_CPUID, 0);
}
