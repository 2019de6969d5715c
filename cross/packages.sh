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

on_debian_12() {
    on_debian && [[ $(os_fact VERSION_ID) == 12 ]]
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

# start_private_apt OPTION...: sets $apt to an apt-get whose state is in the current folder.
start_private_apt() {
    mkdir -p lists/partial cache/archives/partial || return
    : >status
    # The system's hooks act on the system's state.
    printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >apt.conf
    apt=(apt-get -q -c apt.conf -o "Dir::State::Lists=$PWD/lists" -o "Dir::State::status=$PWD/status"
        -o "Dir::Cache=$PWD/cache" "$@")
    "${apt[@]}" update || true
}

# download_arm64 PACKAGE...: fetches them and their dependencies into the current folder, with an
# apt state of its own. Enabling arm64 in dpkg instead can upgrade this machine's libc.
download_arm64() {
    local apt
    start_private_apt -o APT::Architecture=arm64 -o APT::Architectures=arm64 || return

    # The cross toolchain has its own C and C++ runtimes, and two builds of glibc do not mix.
    local toolchain='lib(c6|c-dev|crypt|nsl|tirpc|gcc|stdc\+\+|gomp|atomic).*|linux-libc-dev|gcc-.*-base'
    local plan packages
    plan=$("${apt[@]}" install --simulate --no-install-recommends "$@") || return
    mapfile -t packages < <({
        awk '$1 == "Inst" { print $2 }' <<<"$plan" | grep -Evx "$toolchain"
        printf '%s\n' "$@"
    } | sort -u)
    "${apt[@]}" download "${packages[@]}"
}

# unpack_arm64 FOLDER PACKAGE...: the packages and their dependencies, as a tree under FOLDER.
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

# need_arm64_packages NAME PACKAGE...: makes arm64 libraries available to a build. Sets $arm64_root
# to the tree that holds them and $arm64_options to the options for `configure`. On Arm they are
# simply installed, and both are empty.
# shellcheck disable=SC2034 # The callers read the two variables.
need_arm64_packages() {
    local name=$1
    shift
    arm64_root=
    arm64_options=()
    if on_arm; then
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
        quietly "unpack $* for arm64" unpack_arm64 "$arm64_root" "$@"
        quietly "adjust the pkg-config files" relocate_pkg_config "$arm64_root"
        { write_arm64_cross_file "$arm64_root" >"$cross_file" && echo "$arm64_root $*" >"$stamp"; } ||
            die "cannot write to $arm64_root"
    fi
    unlock
}
