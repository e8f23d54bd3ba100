# shellcheck shell=bash
# What the packaging scripts share. They run in the checkout's root.
set -euo pipefail
umask 022
shopt -s nullglob

# Names each installed file, relative to the prefix.
export INSTALLED_LIST=share/gpugauge/installed-files

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
    echo "$*" >&2
    exit 1
}

files_under() {
    (cd "$1" && find . ! -type d -printf '%P\n' | sort)
}

# add_intel_sets BUILD TREE SOURCE: SOURCE is `fetch`, or a folder or archive of Mesa's source.
add_intel_sets() {
    local source=() licences=$2/share/doc/gpugauge/licences
    [ "$3" = fetch ] || source=("${3/#\~/$HOME}")
    "$1/bin/gpugauge" metrics import --package "$2/share/gpugauge/intel-sets" -- "${source[@]}" \
        >/dev/null || fail "INTEL_SETS=$3 gave no sets. It is fetch, or the path of Mesa's source."
    mkdir -p "$licences"
    {
        echo "The files in share/gpugauge/intel-sets are converted from src/intel/perf/oa-*.xml in Mesa."
        echo
        sed 's/^Copyright .*/Copyright (c) Intel Corporation/' LICENSE
    } >"$licences/intel-sets"
}

# stage BUILD TREE: all that is shipped, in a tree that works wherever it is put.
stage() {
    mkdir -p "$2/share/doc/gpugauge"
    cp -RP "$1"/{bin,include,lib,share} "$2"
    for document in LICENSE README.md docs; do
        [ ! -e $document ] || cp -R $document "$2/share/doc/gpugauge"
    done
    [ -z "${INTEL_SETS:-}" ] || add_intel_sets "$1" "$2" "$INTEL_SETS"
    chmod -R u=rwX,go=rX "$2"
}

# settle TREE PREFIX: lets pkg-config, systemd and the Vulkan loader find the tree at PREFIX.
settle() {
    local tree=$1 prefix=$2 file text
    [[ $prefix = /* ]] || fail "PREFIX must be an absolute path, not '$prefix'."
    [[ $prefix != *[\"\'\\\$%\&\|:\#]* ]] ||
        fail "PREFIX must not hold any of \" ' \\ \$ % & | : #, as '$prefix' does."

    file=$tree/lib/pkgconfig/gpugauge.pc
    sed -i "s|^prefix=.*|prefix=${prefix// /\\\\ }|" "$file"
    [ "$prefix" != /usr ] || sed -i 's| -Wl,-rpath,[^ ]*||' "$file"

    for file in "$tree"/share/systemd/user/*.service; do
        sed -i -E "s|^(Exec[A-Za-z]+=)[^ ]*gpugauge |\1\"$prefix/bin/gpugauge\" |" "$file"
    done

    # `run` shows the loader the private manifests. These copies are for games that it did not
    # start. They keep the layer's name, by which the loader takes only one of the two.
    local private=share/gpugauge/vulkan/implicit_layer.d
    mkdir -p "$tree/share/vulkan/implicit_layer.d"
    for file in "$tree/$private"/*.json; do
        text=$(sed -E "s|(\"library_path\": *\")(\.\./)+|\1$prefix/|" "$file")
        echo "$text" >"$tree/share/vulkan/implicit_layer.d/${file##*/}"
    done
}

strip_tree() {
    find "$1/lib" -name '*.debug' -delete
    find "$1/bin" "$1/lib" -type f \( -path "$1/bin/*" -o -name '*.so*' \) \
        -exec strip --strip-unneeded {} +
    strip --strip-debug "$1"/lib/*.a
}

# The Debian package that holds a file. dpkg may know it by its name from before /usr was merged.
owner_of() {
    local real
    real=$(realpath "$1")
    { dpkg-query -S "$real" 2>/dev/null || dpkg-query -S "${real#/usr}" 2>/dev/null; } |
        sed -n '$s/: .*//p' || fail "$1 is in no Debian package, so its licence is unknown."
}

# The paths of the libraries that these files load, but for the C library's own.
libraries_beyond_libc() {
    local library package
    env -u LD_LIBRARY_PATH ldd "$@" | awk '$2 == "=>" { print $3 }' | sort -u |
        while read -r library; do
            package=$(owner_of "$library")
            [ "${package%%:*}" = libc6 ] || echo "$library"
        done
}

# add_licence TREE FILE: the terms of a file of others that goes into the tree.
add_licence() {
    local folder=$1/share/doc/gpugauge/licences package copyright
    package=$(owner_of "$2")
    copyright=/usr/share/doc/${package%%:*}/copyright
    mkdir -p "$folder/common-licenses"
    cp "$copyright" "$folder/${package%%:*}"
    for text in /usr/share/common-licenses/*; do
        ! grep -qF "$text" "$copyright" || cp "$text" "$folder/common-licenses"
    done
    dpkg-query -W -f "${2##*/}"': ${Package}, from source ${source:Package} ${source:Version}\n' \
        "$package" >>"$folder/SOURCES"
}

# refresh_linker_cache PREFIX DESTDIR
refresh_linker_cache() {
    if [ -z "$2" ] && [[ $1 = /usr || $1 = /usr/local ]] && [ "$(id -u)" -eq 0 ]; then
        /sbin/ldconfig
    fi
}
