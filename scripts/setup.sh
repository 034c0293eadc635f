#!/usr/bin/env bash
# Installs the system packages that are missing.
#
#   scripts/setup.sh [GROUP...]    the groups are below; the default is "build"
set -euo pipefail

list_packages() {
  case "$1" in
    build)  # the library and the command
      echo g++ cmake ninja-build pkg-config \
        libhwy-dev libeigen3-dev libboost1.81-dev librandom123-dev libfmt-dev nlohmann-json3-dev \
        libcli11-dev libcsv-dev libfast-float-dev zlib1g-dev libzip-dev libpugixml-dev \
        libreadstat-dev libutf8proc-dev
      ;;
    test) echo libgtest-dev libgmock-dev ;;
    python) echo python3-venv python3-dev ;;
    r) echo r-base-dev r-cran-cpp11 ;;
    r-test) echo r-cran-{testthat,fitdistrplus,generics,lmtest,sandwich,tibble} ;;
    browser) echo chromium fonts-liberation ;;
    lint) echo clang-format clang-tidy-22 git r-cran-lintr ;;
    bench) echo libbenchmark-dev ;;
    fuzz) echo clang libclang-rt-dev ;;
    *)
      echo "unknown group '$1';" \
        "there are build, test, python, browser, r, r-test, lint, bench and fuzz" >&2
      return 2
      ;;
  esac
}

is_installed() {
  [[ "$(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null)" == installed ]]
}

required=()
for group in "${@:-build}"; do
  list=$(list_packages "$group")
  read -ra packages <<<"$list"
  required+=("${packages[@]}")
done

if ! command -v apt-get >/dev/null; then
  echo "This system has no apt. The build goes on, and needs what Debian 12 calls:" >&2
  printf '  %s\n' "${required[@]}" >&2
  exit 0
fi

missing=()
for package in "${required[@]}"; do
  is_installed "$package" || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
apt=("${as_root[@]}" apt-get --quiet --yes -o DPkg::Lock::Timeout=300)

echo "Installing ${missing[*]}"
"${apt[@]}" update
"${apt[@]}" install --no-install-recommends "${missing[@]}"
