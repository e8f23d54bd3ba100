# `make test` runs these small. `make stress` runs them at full size; ONLY=load chooses as there.
$(filter $(BUILD)/tests/stress/%,$(TEST_PROGRAMS)): $(BUILD)/obj/tests/stress/stress.o
$(BUILD)/tests/unit/test-ring-threads: $(BUILD)/obj/hud.a

THREAD_TESTS := unit/test-sampler unit/test-ring-threads e2e/test-sample

.PHONY: stress test-threads check-threads
stress:
	STRESS=full $(MAKE) --no-print-directory test ONLY=stress$(ONLY:%=-%)

test-threads:
	scripts/need-packages install build test
	$(MAKE) $(SUBMAKE_FLAGS) check-threads BUILD=$(BUILD)/threads SANITIZE=thread

check-threads: $(BUILD)/bin/gpugauge \
	$(THREAD_TESTS:%=$(BUILD)/tests/%)
	TSAN_OPTIONS=halt_on_error=1 tests/run $(THREAD_TESTS:%=$(BUILD)/tests/%)
