# shellcheck shell=bash
# What cross/run, cross/test and .ci/run share. Every function reports on standard error, leaves
# standard input unread and exits with status 2 when it cannot do its job.

set -euo pipefail

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd -P)
builds=$(realpath -m -- "${TWINCHECK_BUILD_DIR:-$root/build-cross}")
compiler=${TWINCHECK_COMPILER:-gcc}

say() {
    printf 'twincheck: %s\n' "$*" >&2
}

die() {
    say "$@"
    exit 2
}

# quietly WHAT COMMAND...: shows the command's output only if it fails.
quietly() {
    local what=$1 output
    shift
    if ! output=$("$@" 2>&1 </dev/null); then
        printf '%s\n' "$output" >&2
        die "could not $what"
    fi
}

on_arm() {
    [[ $(uname -m) == aarch64 ]]
}

# values_of OPTION ARGS...: what a twincheck command line gives that option, one on each line.
values_of() {
    local option=$1 previous='' argument
    shift
    for argument; do
        if [[ $previous == "$option" ]]; then
            printf '%s\n' "$argument"
        elif [[ $argument == "$option"=* ]]; then
            printf '%s\n' "${argument#*=}"
        elif [[ $argument == -- ]]; then
            break
        fi
        previous=$argument
    done
}

# lock FOLDER: waits until no other process works on FOLDER. One lock is held at a time.
lock() {
    if ! { mkdir -p -- "$builds" && exec 9>"$1.lock"; }; then
        die "cannot write to $builds; set TWINCHECK_BUILD_DIR to another folder"
    fi
    if ! flock --nonblock 9; then
        say "waiting for another process that uses $1"
        flock 9 || die "could not lock $1"
    fi
}

unlock() {
    exec 9>&-
}

# shellcheck source=cross/packages.sh
source "$root/cross/packages.sh"

# need_driver_packages PACKAGE...: those that the driver is built with, and these.
need_driver_packages() {
    local packages=(meson ninja-build pkgconf gcc libc6-dev libjansson-dev libmd-dev)
    case $compiler in
    gcc) ;;
    clang) packages+=(clang) ;;
    *) die "TWINCHECK_COMPILER is '$compiler'; expected gcc or clang" ;;
    esac
    need_packages "${packages[@]}" "$@"
}

# Likewise, with those for aarch64.
need_build_packages() {
    on_arm || set -- gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user-static "$@"
    need_driver_packages "$@"
}

# own_name NAME: that of a build folder, which each compiler has for itself.
own_name() {
    [[ $compiler == gcc ]] && echo "$1" || echo "$1-$compiler"
}

# configure NAME OPTION...: sets $build to the Meson build folder NAME for aarch64 kernels, and
# locks it. It is set up afresh when the options change or the checkout has moved.
configure() {
    build=$builds/$(own_name "$1")
    shift
    local command=(env "CC_FOR_BUILD=$compiler" meson setup --cross-file "$root/cross/$(own_name aarch64).ini")
    if on_arm; then
        command=(env "CC=$compiler" meson setup)
    fi
    set_up "${command[@]}" "$@"
}

# set_up COMMAND...: the rest of `configure`, for any $build and any `meson setup` command.
set_up() {
    local command=("$@" "$build" "$root")
    lock "$build"
    local stamp=$build/twincheck-setup
    if [[ -f $stamp && -f $build/build.ninja && $(<"$stamp") == "${command[*]@Q}" ]]; then
        return
    fi
    if [[ -e $build && ! -f $stamp ]]; then
        die "$build is in the way; move it, or set TWINCHECK_BUILD_DIR to another folder"
    fi
    say "configuring $build"
    quietly "create $build" mkdir -p -- "$build"
    : >"$stamp" || die "cannot write $stamp"
    quietly "empty $build" find "$build" -mindepth 1 ! -samefile "$stamp" -delete
    quietly "configure the build" "${command[@]}"
    printf '%s\n' "${command[*]@Q}" >"$stamp" || die "cannot write $stamp"
}

# borrow_test_build NAME: sets $build to that build of cross/test, and locks it, if its programs are
# what cross/run would build. It never compiles there, where a warning is an error, and never waits
# for the tests.
borrow_test_build() {
    build=$builds/$1
    local stamp=$build/twincheck-setup usual="'-Dwerror=true' ('-Dextra_data=[^']*' )?"
    [[ -f $stamp && $(<"$stamp") =~ $usual"${build@Q} ${root@Q}"$ && -w $build.lock ]] &&
        exec 9>"$build.lock" && flock --nonblock 9 && is_built programs
}

# is_built TARGET...: whether they are up to date in $build.
is_built() {
    [[ $(ninja -C "$build" -n "$@" 2>&1 </dev/null) == *"no work to do"* ]]
}

# compile TARGET...: brings targets in $build up to date, in silence when they already are.
compile() {
    if is_built "$@"; then
        return
    fi
    say "building in $build"
    if [[ -t 2 ]]; then
        ninja -C "$build" "$@" >&2 </dev/null || die "could not build"
    else
        NINJA_STATUS='' quietly build ninja -C "$build" "$@"
    fi
}

# configure_tests NAME OPTION...: `configure`, with all that the tests need and no warning allowed.
configure_tests() {
    local name=$1
    shift
    need_build_packages libcmocka-dev git python3-numpy python3-onnx
    arm64_options=()
    if on_debian || on_arm; then
        need_arm64_packages cmocka libcmocka-dev
    else
        say "this is not Debian: unit tests for aarch64 run only if cmocka for it is installed"
    fi
    configure "$name" "${arm64_options[@]}" -Dwerror=true "$@"
}
