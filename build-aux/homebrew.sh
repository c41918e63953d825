# shellcheck shell=sh
# Read by bootstrap and configure. The compiler of macOS does not look in Homebrew's folders, and
# Homebrew keeps the libraries that macOS has too, in older versions, in folders of their own.
if [ "$(uname)" = Darwin ] && homebrew=$(brew --prefix 2>/dev/null); then
	for formula in ncurses sqlite expat zlib libmd; do
		PKG_CONFIG_PATH=${PKG_CONFIG_PATH:+$PKG_CONFIG_PATH:}$homebrew/opt/$formula/lib/pkgconfig
	done
	export PKG_CONFIG_PATH
	# libcsv has no file for pkg-config.
	CPPFLAGS="${CPPFLAGS:-} -I$homebrew/opt/libcsv/include"
	LDFLAGS="${LDFLAGS:-} -L$homebrew/opt/libcsv/lib"
fi
