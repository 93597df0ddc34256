#pragma once

#include <sys/syscall.h>

#include <cstdint>

// System calls, made with no libc. Each gives a negative errno if it fails.
namespace hook {

using Word = std::intptr_t;

inline Word call_kernel(Word number, Word a, Word b, Word c, Word d) {
#ifdef __x86_64__
  register Word fourth asm("r10") = d;
  asm volatile("syscall"
               : "+a"(number)
               : "D"(a), "S"(b), "d"(c), "r"(fourth)
               : "rcx", "r11", "memory");
  return number;
#else
  register Word which asm("x8") = number;
  register Word first asm("x0") = a;
  register Word second asm("x1") = b;
  register Word third asm("x2") = c;
  register Word fourth asm("x3") = d;
  asm volatile("svc 0" : "+r"(first) : "r"(which), "r"(second), "r"(third), "r"(fourth) : "memory");
  return first;
#endif
}

inline Word as_word(Word number) { return number; }
template <class Pointee>
Word as_word(Pointee* address) {
  return reinterpret_cast<Word>(address);
}

template <class A = Word, class B = Word, class C = Word, class D = Word>
Word kernel(Word number, A a = 0, B b = 0, C c = 0, D d = 0) {
  return call_kernel(number, as_word(a), as_word(b), as_word(c), as_word(d));
}

// As clone(2). The child runs `body` on that stack, and exits with its result.
extern "C" Word start_on_stack(Word flags, char* stack_top, int (*body)());

#ifdef __x86_64__
asm(R"(
.pushsection .text
.hidden start_on_stack
start_on_stack:
  mov %rdx, %r9
  mov $56, %eax
  syscall
  test %eax, %eax
  jnz 1f
  call *%r9
  mov %eax, %edi
  mov $60, %eax
  syscall
1:ret
.popsection
)");
#else
asm(R"(
.pushsection .text
.hidden start_on_stack
start_on_stack:
  mov x9, x2
  mov x8, #220
  svc 0
  cbnz x0, 1f
  blr x9
  mov x8, #93
  svc 0
1:ret
.popsection
)");
#endif

}  // namespace hook
