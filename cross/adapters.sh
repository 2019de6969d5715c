# shellcheck shell=bash
# Builds the runners for other people's libraries. Source it after common.sh.

: "${builds:?source cross/common.sh first}"

declare -A adapter_packages=(
    [acl]='libarm-compute-dev'
    [xnnpack]='libxnnpack-dev libpthreadpool-dev'
    [armnn]='libarmnn-dev libarmnn-cpuref-backend22'
)

# adapters_named ARGS...: the adapters that a twincheck command line asks for, one on each line.
adapters_named() {
    local name
    values_of --runner "$@" | while IFS= read -r name; do
        [[ -z $name || -z ${adapter_packages[$name]:-} ]] || echo "$name"
    done
}

# configure_adapters FOLDER 'NAME...' OPTION...: `configure`, with these adapters and all they need.
configure_adapters() {
    local folder=$1 names name packages=() options=() more
    read -ra names <<<"$2"
    shift 2
    on_arm || on_debian_12 || die "the adapters are for the libraries of Debian 12, which this is not"
    for name in "${names[@]}"; do
        read -ra more <<<"${adapter_packages[$name]}"
        packages+=("${more[@]}")
        options+=("-D$name=enabled")
    done
    if [[ ${names[*]} == xnnpack ]]; then
        need_build_packages
    elif on_arm; then
        need_build_packages g++
    else
        need_build_packages g++-aarch64-linux-gnu
    fi
    need_arm64_packages "$folder" "${packages[@]}"
    # shellcheck disable=SC2154 # need_arm64_packages sets it.
    configure "$folder" "${arm64_options[@]}" "${options[@]}" "$@"
}

# provide_adapter NAME FOLDER: builds an adapter, and links to it from FOLDER. It has a build of its
# own, so that a user of one library never fetches another, nor rebuilds the driver.
# shellcheck disable=SC2154 # configure sets $build.
provide_adapter() {
    local runner=harness/runners/adapters/twincheck-runner-$1
    configure_adapters "$1" "$1" -Ddriver=none -Dtests=false
    compile "$runner"
    if [[ ! $2/${runner##*/} -ef $build/$runner ]]; then
        quietly "link to the adapter" ln -sfr -- "$build/$runner" "$2/"
    fi
    unlock
}
