// Clocks a Verilated harness through a script. cocotb_loop.py is the same loop for event-driven simulators.
#include <cstdint>
#include <cstring>

#include "Vtop.h"
#if VM_COVERAGE
#include "verilated_cov.h"
#endif

// Plays `count` steps and passes each clock's record, if it has one, to `keep`, a batch at a time.
extern "C" void play(const uint8_t* steps, size_t count, size_t step_bytes, size_t record_bytes,
                     void (*keep)(const uint8_t*, size_t), const char* coverage_file) {
    VerilatedContext context;
    context.threads(1);
    Vtop top{&context};
    uint8_t batch[1 << 16];
    size_t used = 0;
    for (size_t index = 0; index < count;) {
        std::memcpy(&top.step, steps + index * step_bytes, step_bytes);
        top.clock = 1;
        top.eval();
        top.clock = 0;
        top.eval();
        index += top.advance;
        if (top.noted) {
            std::memcpy(batch + used, &top.record, record_bytes);
            used += record_bytes;
        }
        if (used + record_bytes > sizeof batch) {
            keep(batch, used);
            used = 0;
        }
        if (top.failed) break;
    }
    keep(batch, used);
    top.final();
#if VM_COVERAGE
    context.coveragep()->write(coverage_file);
#endif
}
