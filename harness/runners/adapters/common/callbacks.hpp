// Turns a C++ class into the callbacks of a kernel. No exception leaves them.
#pragma once

#include "adapter.h"

#include <cstdio>
#include <exception>
#include <string>

namespace twincheck {

// Operator(tw_plan &) configures and Operator::prepare(const tw_buffers &) prepares; either
// declines the case by throwing. Operator::run(const tw_buffers &) computes the whole output.
// The object lives on the heap, because the plan is read-only while it runs.
template <class Operator> class Callbacks {
  public:
    static void install(tw_kernel &kernel) noexcept {
        kernel.state_size = sizeof(State);
        kernel.configure = configure;
        kernel.prepare = prepare;
        kernel.run = run;
        kernel.release = release;
    }

  private:
    struct State {
        Operator *object;
    };

    template <class Step> static tw_status attempt(Step step) noexcept {
        static std::string reason;
        try {
            step();
            return tw_ok();
        } catch (const std::exception &error) {
            reason = error.what();
            return tw_decline(reason.c_str());
        }
    }

    static tw_status configure(tw_plan *plan, void *state) noexcept {
        // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): attempt handles it.
        return attempt([=] { static_cast<State *>(state)->object = new Operator(*plan); });
    }

    static tw_status prepare(const tw_plan * /*plan*/, void *state,
                             const tw_buffers *buffers) noexcept {
        return attempt([=] { static_cast<State *>(state)->object->prepare(*buffers); });
    }

    static void run(const tw_plan *plan, const tw_buffers *buffers,
                    const tw_window * /*window*/) noexcept {
        Operator *object = static_cast<const State *>(tw_plan_state(plan))->object;
        const tw_status status = attempt([=] { object->run(*buffers); });
        // The harness then finds the output unwritten. Aborting would cost it a new runner.
        static std::string last_reason;
        if (tw_failed(status) && last_reason != status.reason) {
            last_reason = status.reason;
            (void)std::fprintf(stderr, "%s: run threw: %s\n", plan->kernel->name, status.reason);
        }
    }

    static void release(void *state) noexcept {
        delete static_cast<State *>(state)->object;
    }
};

} // namespace twincheck
