AM_CPPFLAGS = -I$(srcdir)/include -I$(srcdir)/src -DPKGDATADIR='"$(pkgdatadir)"' \
	$(LIBRARIES_CFLAGS) $(CMOCKA_CFLAGS)
# Without fused multiply-add, scores and so orders are the same on every processor.
AM_CFLAGS = -std=c11 -pthread -ffp-contract=off -Wall -Wextra -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wno-format-nonliteral -Wvla -Wwrite-strings \
	-Wno-missing-field-initializers
AM_LDFLAGS = $(AS_NEEDED)
ARFLAGS = cr
if WERROR
AM_CFLAGS += -Werror
endif
if SANITIZERS
AM_CFLAGS += -fsanitize=$(SANITIZER_LIST) -fno-sanitize-recover=all -fno-omit-frame-pointer
endif
if BUILD_GRAMMARS
grammar_library = libgrammars.a
else
grammar_library = $(GRAMMARS)
endif
LDADD = libsooner.a $(grammar_library) $(LIBRARIES_LIBS)
UNIT_LDADD = $(LDADD) $(CMOCKA_LIBS)

# The lists of files, which ./bootstrap keeps up to date.
include sources.am

bin_PROGRAMS = sooner
sooner_SOURCES = $(program_sources)
if SANITIZERS
sooner_SOURCES += tests/support/no_certificates.c
endif

noinst_LIBRARIES = libsooner.a
libsooner_a_SOURCES = $(library_sources)
if BUILD_GRAMMARS
noinst_LIBRARIES += libgrammars.a
endif
libgrammars_a_SOURCES = $(grammar_sources)
libgrammars_a_CPPFLAGS =
libgrammars_a_CFLAGS = -std=c11 -w

dist_man_MANS = $(manual_pages)
bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
dist_bashcompletion_DATA = $(bash_completions)
dist_zshcompletion_DATA = $(zsh_completions)

dist_doc_DATA = README
doc_DATA = grammar-licences

EXTRA_DIST = $(shared_files) $(grammar_licences) $(other_files)
CLEANFILES = test-summary grammar-licences sooner_*.deb

check_PROGRAMS = $(unit_tests)

# The program looks for its data beside itself first, so it runs from the build folder.
all-local:
	@test -e share || test -L share || $(LN_S) '$(abs_srcdir)/share' share

# It holds PKGDATADIR, which configuring again can change.
src/base/program.$(OBJEXT): Makefile

grammar-licences: $(grammar_licences)
	$(AM_V_GEN)(cd $(srcdir) && \
	echo 'The program sooner contains these grammars. Each notice is for its grammar alone.' && \
	for file in $(grammar_licences); do \
		printf '\n==== tree-sitter-%s\n\n' "$$(basename "$${file%/*}")" && cat "$$file" || exit; \
	done) >$@.new && mv $@.new $@

distclean-local:
	test ! -L share || rm share

install-data-local:
	@for file in $(shared_files); do \
		target="$(DESTDIR)$(pkgdatadir)/$${file#share/}"; \
		$(MKDIR_P) "$${target%/*}" && $(INSTALL_DATA) "$(srcdir)/$$file" "$$target" || exit; \
	done

uninstall-local:
	rm -rf '$(DESTDIR)$(pkgdatadir)'

check-local: all
	$(srcdir)/tests/run . $(unit_tests)

bench: all
	python3 -B $(srcdir)/tests/bench/bench.py ./sooner $(BENCH_FLAGS)

deb: all
	MAKE='$(MAKE)' $(srcdir)/build-aux/make-deb $(VERSION)

.PHONY: bench deb
