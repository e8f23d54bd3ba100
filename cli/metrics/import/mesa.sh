# shellcheck shell=sh
# Puts Mesa's oa-CHIPSET.xml for each CHIPSET in the current folder, which starts empty. A file
# that this Mesa lacks is no error. mesa.c builds this script in.
#
# usage: mesa.sh ARCHIVE CHIPSET...
#
# If ARCHIVE is "", the distribution's source package is fetched, and its archive's name is written
# to the file `origin`. The status is 3 if none of the package managers here can do that.
set -eu
export LC_ALL=C TMPDIR="$PWD"
unset TAR_OPTIONS

say() {
    echo "gpugauge: $*" >&2
}

fail() {
    say "$@"
    exit 1
}

has() {
    command -v "$1" >/dev/null
}

# Debian, Ubuntu and their kin

# A source's URI may hold a password. So apt's errors are shown without it, and whatever quotes a
# URI lies in the folder `secret`. Others may read the rest.
cacheless_apt() {
    status=0
    apt-get -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= "$@" 2>secret/errors || status=$?
    sed -E 's|//[^/ ]*@|//|g' secret/errors >&2
    return $status
}

has_apt() {
    has apt-get && [ -n "$(cacheless_apt indextargets --no-release-info)" ]
}

# Prints a file of sources with source packages in place of binary ones. Its options stay, and so
# its keys. Mesa is in `main`, and the other components' indexes are large.
as_deb_src() {
    case $1 in
    *.sources)
        sed -E 's/^types\s*:.*/Types: deb-src/I
                s/^components\s*:(.*\s)?main(\s.*)?$/Components: main/I' "$1"
        ;;
    *)
        sed -E 's/(^|\s)#.*//; /cdrom:/d; s/^\s*deb(-src)?\s/deb-src /
                s/^(deb-src\s+(\[[^]]*\]\s*)?\w\S*\s+\S+)\s+(.*\s)?main(\s.*)?$/\1 main/' "$1"
        ;;
    esac
}

# copy_sources FILE FOLDER
copy_sources() {
    [ ! -f "$1" ] || [ ! -r "$1" ] || as_deb_src "$1" >"$2/${1##*/}"
}

private_apt() {
    cacheless_apt -c "$PWD/apt/config" -o Dir::Etc::sourcelist="$PWD/secret/${list##*/}" \
        -o Dir::Etc::sourceparts="$PWD/secret/parts" -o Dir::State::lists="$PWD/apt/lists" \
        -o Dir::State::status=/dev/null -o Dir::Cache="$PWD/apt" "$@"
}

fetch_with_apt() {
    list='' parts=''
    eval "$(apt-config shell list Dir::Etc::sourcelist/f parts Dir::Etc::sourceparts/d)"
    mkdir -p secret/parts apt/lists/partial
    copy_sources "$list" secret
    for file in "$parts"*.list "$parts"*.sources; do
        copy_sources "$file" secret/parts
    done
    # The hooks of an update would change the system, and a default release would hide a backport.
    printf '#clear %s;\n' APT::Update APT::Default-Release >apt/config

    say "fetching the index of source packages from apt's repositories, usually 10 to 40 MB"
    # Mesa may still be found if some other repository fails.
    private_apt update 2>&1 >/dev/null | grep -E '^(E:|W: (Failed|GPG))' >&2 || true
    set -- source --only-source --download-only --tar-only mesa
    private_apt -qq --print-uris "$@" >secret/uris ||
        fail "apt's repositories offer no source package of Mesa"
    say "fetching $(awk '/^\047/ { bytes += $3; if ($3 > most) { most = $3; name = $2 } }
                         END { printf "%s, %.1f MB", name, bytes / 1e6 }' secret/uris)"
    private_apt -qq "$@" >&2 || fail "apt could not fetch Mesa's source package"
}

# Fedora and its kin

# fetch_source_rpm COMMAND...
fetch_source_rpm() {
    say "fetching Mesa's source package with $1, usually 50 to 100 MB with the index"
    "$@" mesa >&2 || fail "$1 could not fetch Mesa's source package"
    package=$(printf '%s\n' mesa-*.src.rpm | sort -V | tail -n 1)
    # dnf checks signatures only when it installs.
    rpmkeys --checksig "$package" | grep -q 'signatures OK$' ||
        fail "$package is not signed with a key that rpm trusts"
    rpm2archive - <"$package" | tar -xz --wildcards '*mesa-*.tar.*' ||
        fail "cannot unpack $package"
}

fetch() {
    mkdir -m 700 secret
    if has_apt; then
        fetch_with_apt
    elif has dnf5; then
        fetch_source_rpm dnf5 download --srpm
    elif has dnf; then
        fetch_source_rpm dnf download --source
    else
        exit 3
    fi
    # Signatures and patches have such names too, but are small.
    # shellcheck disable=SC2012 # the names of packages' files are plain
    ls -LS mesa*.tar.* | head -n 1 >origin
    [ -s origin ] || fail "Mesa's source package holds no archive"
}

archive=$1
shift
if [ -z "$archive" ]; then
    fetch
    archive=$PWD/$(cat origin)
fi
printf 'src/intel/perf/oa-%s.xml\n' "$@" >wanted
# Only the contents of plain files are taken: no links, pipes, devices, owners or modes.
# shellcheck disable=SC2016 # tar sets the variable
save='umask 077; name=${TAR_FILENAME##*/}
      case $name in oa-*.xml) cat >"$name" ;; *) cat >/dev/null ;; esac'
if ! tar -xf "$archive" --no-anchored --to-command "$save" -T wanted 2>errors; then
    cause=$(grep -m 1 -vE '^$|Not found in archive$|previous errors$' errors) || exit 0
    fail "cannot unpack ${archive##*/}: $cause"
fi
