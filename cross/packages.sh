# shellcheck shell=bash
# Gets Debian packages: installed for this machine, unpacked privately for arm64. Part of common.sh.

: "${builds:?source cross/common.sh instead}"

# os_fact NAME: its value in os-release, or nothing.
os_fact() {
    sed -En "s/^$1=\"?([^\"]*)\"?\$/\\1/p" /etc/os-release 2>/dev/null || true
}

on_debian() {
    [[ $(os_fact ID) == debian ]]
}

# is_own_suite SUITE: whether it is empty, or names this machine's release.
is_own_suite() {
    [[ -z $1 || $1 == "$(os_fact VERSION_CODENAME)" ]]
}

# Ubuntu and its other descendants have the same names for what we need.
has_debian_packages() {
    on_debian || [[ " $(os_fact ID_LIKE) " =~ \ (debian|ubuntu)\  ]]
}

# Whether this system has, by whatever means, what the Debian package provides.
has_equivalent() {
    case $1 in
    ninja-build) command -v ninja ;;
    pkgconf) command -v pkg-config ;;
    libc6-dev) gcc -E -include stdio.h -x c /dev/null ;;
    libc6-dev-arm64-cross) aarch64-linux-gnu-gcc -E -include stdio.h -x c /dev/null ;;
    libc6-dev-armhf-cross) arm-linux-gnueabihf-gcc -E -include stdio.h -x c /dev/null ;;
    libnewlib-arm-none-eabi) arm-none-eabi-gcc -E -include stdio.h -x c /dev/null ;;
    gcc-arm-*) command -v "${1#gcc-}-gcc" ;;
    *-aarch64-linux-gnu) command -v "aarch64-linux-gnu-${1%%-*}" ;;
    qemu-user-static) command -v qemu-aarch64-static ;;
    libjansson-dev) pkg-config --exists jansson ;;
    libmd-dev) pkg-config --exists libmd ;;
    libcmocka-dev) pkg-config --exists cmocka ;;
    python3-*) /usr/bin/python3 -c "import ${1#python3-}" || python3 -c "import ${1#python3-}" ;;
    *) command -v "$1" || [[ $(dpkg-query -W -f '${db:Status-Status}' "$1") == installed ]] ;;
    esac >/dev/null 2>&1
}

missing_packages() {
    local package installed
    if on_debian; then
        installed=$(dpkg-query -W -f ' ${Package}=${db:Status-Status} ' "$@" 2>/dev/null || true)
        for package; do
            [[ $installed == *" $package=installed "* ]] || echo "$package"
        done
    else
        for package; do
            has_equivalent "$package" || echo "$package"
        done
    fi
}

# need_packages PACKAGE...: installs those that are missing, or lists them on other systems.
need_packages() {
    local missing
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]} > 0)) || return 0
    has_debian_packages ||
        die "this is neither Debian nor Ubuntu; install your system's equivalent of: ${missing[*]}"

    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "sudo is missing; as root, run: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    lock "$builds/apt"
    say "installing ${missing[*]}"
    # One unreachable source fails the update, though the others may have all that is needed.
    "${apt[@]}" update >&2 </dev/null || true
    quietly "install ${missing[*]}" "${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
    unlock
}

# list_sources SUITE: apt's lines for a Debian suite, on the mirror that this machine uses.
list_sources() {
    local codename mirror suite
    codename=$(os_fact VERSION_CODENAME)
    # shellcheck disable=SC2016 # The variables are apt's.
    mirror=$(apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
        awk -v release="$codename" '$1 == release && $2 ~ /debian/ && !found++ { print $2 }')
    [[ -n $mirror ]] || { echo "apt has no Debian mirror for $codename" >&2 && return 1; }
    # Backports depend on their release.
    for suite in "${1%-backports}" "$1"; do
        echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
    done | uniq
}

# start_private_apt SUITE OPTION...: sets $apt to an apt-get whose state is in the current folder.
start_private_apt() {
    local suite=$1
    shift
    mkdir -p lists/partial cache/archives/partial || return
    : >status
    # The system's hooks act on the system's state.
    printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >apt.conf
    apt=(apt-get -q -c apt.conf -o "Dir::State::Lists=$PWD/lists" -o "Dir::State::status=$PWD/status"
        -o "Dir::Cache=$PWD/cache" -o Acquire::Languages=none "$@")
    if ! is_own_suite "$suite"; then
        list_sources "$suite" >sources.list || return
        apt+=(-o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-
            -o "APT::Default-Release=$suite")
    fi
    "${apt[@]}" update || true
}

# download_arm64 SUITE PACKAGE...: fetches them and their dependencies into the current folder, with
# an apt state of its own. Enabling arm64 in dpkg instead can upgrade this machine's libc.
download_arm64() {
    local apt plan packages
    start_private_apt "$1" -o APT::Architecture=arm64 -o APT::Architectures=arm64 || return
    shift
    plan=$("${apt[@]}" install --simulate --no-install-recommends "$@") || return

    # Programs are built with the toolchain's C and C++ runtimes, and run with those too, as two
    # builds of glibc do not mix. Only packages from a later release bring their own to run with.
    local unwanted='lib(c6|c-dev|crypt|nsl|tirpc|gcc|stdc\+\+|gomp|atomic).*|linux-libc-dev|gcc-.*-base'
    local ours theirs
    ours=$(getconf GNU_LIBC_VERSION)
    theirs=$(sed -En 's/^Inst libc6 \(([0-9.]+).*/\1/p' <<<"$plan")
    if dpkg --compare-versions "${theirs:-0}" gt "${ours#* }"; then
        unwanted='lib(c6|c|crypt|nsl|tirpc|gcc|stdc\+\+)(-[0-9]+)?-dev.*|linux-libc-dev|gcc-.*-base'
    fi
    mapfile -t packages < <({
        awk '$1 == "Inst" { print $2 }' <<<"$plan" | grep -Evx "$unwanted"
        printf '%s\n' "$@"
    } | sort -u)
    "${apt[@]}" download "${packages[@]}"
}

# unpack_arm64 FOLDER SUITE PACKAGE...: the packages and their dependencies, as a tree under FOLDER.
unpack_arm64() (
    folder=$1
    shift
    downloads=$(mktemp -d) || exit
    trap 'rm -rf -- "$downloads"' EXIT
    cd "$downloads" && download_arm64 "$@" && mkdir -p -- "$folder" || exit
    for archive in ./*.deb; do
        dpkg-deb --extract "$archive" "$folder" || exit
    done
    find "$folder" -type l -lname '/*' -print0 | while IFS= read -r -d '' link; do
        ln -sfnr -- "$folder$(readlink -- "$link")" "$link" || exit
    done
)

# Meson's machine files can escape no quote, but their triple-quoted strings may hold one.
write_arm64_cross_file() {
    cat <<EOF
# Generated. It adds the packages unpacked here to a cross file from cross/.
[properties]
arm64_root = '''$1'''
pkg_config_libdir = ['''$1/usr/lib/aarch64-linux-gnu/pkgconfig''']
EOF
}

# Points pkg-config files into the tree. Meson's sys_root would too, but not through a space.
relocate_pkg_config() {
    local folder
    # Escaped once for pkg-config, then for sed.
    folder=$(sed -e 's/[^[:alnum:]/._-]/\\&/g' -e 's/[\\&|]/\\&/g' <<<"$1")
    find "$1" -type f -name '*.pc' -exec sed -Ei "s|([= ](-[IL])?)/usr\\b|\\1$folder/usr|g" {} +
}

# need_arm64_packages [--suite SUITE] NAME PACKAGE...: makes arm64 libraries available to a build,
# from this machine's release or the Debian suite given. Sets $arm64_root to the tree that holds
# them and $arm64_options to the options for `configure`. On Arm, those of the machine's own
# release are simply installed, and both are empty.
# shellcheck disable=SC2034 # The callers read the two variables.
need_arm64_packages() {
    local suite=
    if [[ $1 == --suite ]]; then
        suite=$2
        shift 2
    fi
    local name=$1${suite:+-$suite}
    shift
    arm64_root=
    arm64_options=()
    if on_arm && { is_own_suite "$suite" || ! on_debian; }; then
        need_packages "$@"
        return
    fi
    arm64_root=$builds/arm64-$name
    local cross_file=$arm64_root/cross.ini stamp=$arm64_root/twincheck-packages
    arm64_options=(--cross-file "$cross_file")

    lock "$arm64_root"
    if [[ ! -f $stamp || $(<"$stamp") != "$arm64_root $*" ]]; then
        on_debian || die "this is not Debian, so it cannot fetch these for arm64: $*"
        say "unpacking $* for arm64 into $arm64_root"
        quietly "empty $arm64_root" rm -rf -- "$arm64_root"/{usr,lib} "$stamp"
        quietly "unpack $* for arm64" unpack_arm64 "$arm64_root" "$suite" "$@"
        quietly "adjust the pkg-config files" relocate_pkg_config "$arm64_root"
        { write_arm64_cross_file "$arm64_root" >"$cross_file" && echo "$arm64_root $*" >"$stamp"; } ||
            die "cannot write to $arm64_root"
    fi
    unlock
}
