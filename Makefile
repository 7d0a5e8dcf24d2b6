# make         builds build/bin/quern
# make test    runs the tests; TESTS=REGEX picks some by name
# make lint    checks formatting, and runs the linters
# make format  formats the code
# make demo    parallelizes an example, checks its result and prints the speed-up
# make install installs under PREFIX, by default /usr/local
# make deb     packs build/quern_VERSION_amd64.deb
# Each first installs the Debian 12 packages that it needs and the machine lacks.

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)

# Lets checkouts in different folders share compiled files.
export CCACHE_BASEDIR ?= $(CURDIR)

all: configure
	ninja -C $(BUILD) -j$(JOBS) quern

everything: configure
	ninja -C $(BUILD) -j$(JOBS)

test: everything
	@tools/install-packages test $(BUILD)
	ctest --test-dir $(BUILD) -j$(JOBS) --output-on-failure --no-tests=error $(if $(TESTS),-R '$(TESTS)')

lint: everything
	@tools/install-packages lint
	tools/lint --build $(BUILD) --jobs $(JOBS)

format:
	@tools/install-packages lint
	tools/lint --build $(BUILD) --format

demo: all
	PATH="$(abspath $(BUILD))/bin:$$PATH" examples/demo

install: all
	tools/install-tree $(BUILD) "$(DESTDIR)$(PREFIX:~/%=$(HOME)/%)"

deb: all
	tools/make-deb $(BUILD) $(BUILD)

configure:
	@tools/install-packages build
	@test -f $(BUILD)/build.ninja || cmake -G Ninja -B $(BUILD) -DCMAKE_BUILD_TYPE=Release \
	  -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22

clean:
	rm -rf $(BUILD)

.PHONY: all everything test lint format demo install deb configure clean
.NOTPARALLEL:
