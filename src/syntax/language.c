/* The table of languages, and which of them a file is in. */
#include "config.h"

#include "grammar.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

const TSLanguage *tree_sitter_c(void), *tree_sitter_cpp(void), *tree_sitter_go(void),
	*tree_sitter_java(void), *tree_sitter_javascript(void), *tree_sitter_python(void),
	*tree_sitter_rust(void), *tree_sitter_tsx(void), *tree_sitter_typescript(void);

/* clang-format off */
static const struct language languages[] = {
	{ .name = "C", .definition = "c", .grammar = tree_sitter_c, .suffixes = ".c .h " },
	{ .name = "C++", .definition = "cpp", .grammar = tree_sitter_cpp,
	  .suffixes = ".cc .cpp .cxx .c++ .C .h .hh .hpp .hxx .h++ .H .inl .ipp .tpp ",
	  .prepare = blank_class_macros },
	{ .name = "Go", .definition = "go", .grammar = tree_sitter_go, .suffixes = ".go " },
	{ .name = "Java", .definition = "java", .grammar = tree_sitter_java, .suffixes = ".java " },
	{ .name = "JavaScript", .definition = "javascript", .grammar = tree_sitter_javascript,
	  .suffixes = ".js .jsx .mjs .cjs " },
	{ .name = "Python", .definition = "python", .grammar = tree_sitter_python,
	  .suffixes = ".py .pyw ", .hash_comments = true },
	{ .name = "Rust", .definition = "rust", .grammar = tree_sitter_rust, .suffixes = ".rs " },
	{ .name = "TypeScript", .definition = "typescript", .grammar = tree_sitter_typescript,
	  .suffixes = ".ts .mts .cts " },
	{ .name = "TSX", .definition = "tsx", .grammar = tree_sitter_tsx, .suffixes = ".tsx " },
};
/* clang-format on */

static const struct language without_grammar = { .definition = "other" };
static const char suffixes_without_grammar[] =
	".adb .ads .asm .bash .clj .cljs .coffee .cr .cs .cu .dart .el .elm .erl .ex .exs .f .f90 "
	".fs .groovy .hs .jl .kt .kts .l .lisp .lua .m .ml .mm .nim .pas .php .pl .pm .ps1 .pxd "
	".pyx "
	".r .R .rb .s .S .scala .scm .sh .sol .svelte .swift .tcl .vb .vue .y .zig .zsh ";

static bool has_suffix(const char *path, const char *suffixes)
{
	const char *suffix = strrchr(path_basename(path), '.');
	char word[16];

	return suffix && (size_t)snprintf(word, sizeof word, "%s ", suffix) < sizeof word &&
	       strstr(suffixes, word);
}

/* Looks for two tokens that never follow each other in C. */
static bool looks_like_cpp(const char *text, size_t length)
{
	struct lexer lexer = lexer_for(NULL, text, length);
	struct lexeme last = { .kind = LEXEME_MARK }, next;

	for (; lexer_next(&lexer, &next); last = next) {
		if (last.kind != LEXEME_WORD)
			continue;
		if (next.kind == LEXEME_WORD && next.line == last.line &&
		    (lexeme_is(text, last, "class") || lexeme_is(text, last, "namespace")))
			return true;
		if (lexeme_is(text, last, "template") && lexeme_is(text, next, "<"))
			return true;
		if (next.start == last.end && length - next.start > 2 &&
		    memcmp(text + next.start, "::", 2) == 0 &&
		    !strchr(" \":", text[next.start + 2]))
			return true;
	}
	return false;
}

const struct language *language_for(const char *path, const char *text, size_t length)
{
	const struct language *found = NULL;

	/* Only C and C++ share a suffix. */
	for (size_t i = 0; i < COUNT_OF(languages); i++)
		if (has_suffix(path, languages[i].suffixes) &&
		    (!found || looks_like_cpp(text, length)))
			found = &languages[i];
	return found;
}

const char *language_name(const struct language *language)
{
	return language->name;
}

bool language_is_source(const char *path)
{
	return language_for(path, "", 0) || has_suffix(path, suffixes_without_grammar);
}

const struct grammar *language_grammar(const struct language *language)
{
	static struct grammar grammars[COUNT_OF(languages) + 1];
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	struct grammar *grammar = language == &without_grammar ? &grammars[COUNT_OF(languages)]
							       : &grammars[language - languages];

	pthread_mutex_lock(&lock);
	if (!grammar->usable && !grammar->fault.kind)
		grammar_load(grammar, language);
	pthread_mutex_unlock(&lock);
	return grammar;
}

const struct names *language_conventions(const struct language *language)
{
	return language_grammar(language ? language : &without_grammar)->conventions;
}

uint64_t language_version(const char *path)
{
	uint64_t version = 0;

	for (size_t i = 0; i < COUNT_OF(languages); i++)
		if (has_suffix(path, languages[i].suffixes))
			version = hash_combine(version, language_grammar(&languages[i])->version);
	return version;
}

int languages_check(struct error *err)
{
	for (size_t i = 0; i <= COUNT_OF(languages); i++) {
		const struct grammar *grammar = language_grammar(
			i < COUNT_OF(languages) ? &languages[i] : &without_grammar);

		if (grammar->fault.kind) {
			*err = grammar->fault;
			return -1;
		}
	}
	return 0;
}

const char *syntax_kind(const struct language *language, const struct syntax_node *node)
{
	return language_grammar(language)->kinds[node->symbol].name;
}
