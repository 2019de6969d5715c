# shellcheck shell=bash
# Builds the runners of the 32-bit targets. Source it after common.sh.

: "${builds:?source cross/common.sh first}" "${root:?}" "${compiler:?}"

# For each target, its Debian packages. It also has a cross file here, and a row in the driver's
# session/target.c.
declare -A target_packages=(
    [armv7]='gcc-arm-linux-gnueabihf libc6-dev-armhf-cross qemu-user-static'
    [cortex-m55]='gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm'
    [cortex-m4]='gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm'
)

# target_named ARGS...: the 32-bit target that a twincheck command line asks for, or nothing.
target_named() {
    local name
    name=$(values_of --target "$@")
    [[ -z $name || -z ${target_packages[$name]:-} ]] || echo "$name"
}

# Sets $build to one with a driver. It needs no tools for aarch64, but uses a build that has them.
build_driver_alone() {
    if [[ -f $builds/$(own_name run)/build.ninja ]]; then
        configure run -Dtests=false
    else
        build=$builds/$(own_name driver)
        set_up env "CC=$compiler" meson setup -Dtests=false
    fi
    compile harness/twincheck
}

# configure_target TARGET PURPOSE OPTION...: as `configure`, for runners alone. They share a driver.
configure_target() {
    local target=$1
    build=$builds/$2-$target
    shift 2
    # shellcheck disable=SC2086 # It is a list.
    need_packages ${target_packages[$target]}
    set_up meson setup --cross-file "$root/cross/$target.ini" -Ddriver=none -Dtests=false "$@"
}

# link_target TARGET FOLDER: lets the driver in FOLDER find the runners of $build.
link_target() {
    if [[ ! $2/$1 -ef $build/harness ]]; then
        quietly "link to the runners of $1" ln -sfnr -- "$build/harness" "$2/$1"
    fi
}

# provide_target TARGET FOLDER: builds its runners, unless cross/test has, and links to them.
provide_target() {
    if ! borrow_test_build "test-$1"; then
        configure_target "$1" run
        compile programs
    fi
    link_target "$@"
    unlock
}

# provide_test_target TARGET FOLDER: likewise all that it installs, with no warning allowed.
provide_test_target() {
    configure_target "$1" test -Dwerror=true
    compile all
    link_target "$@"
    unlock
}
