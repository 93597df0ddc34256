name: minictk
description: Set up a verified CUDA Toolkit in seconds, through the CI cache

inputs:
  cuda-version:
    description: 12.9.1, 12.9, 12 or latest. Empty for that of the project file or lock, else the newest that the runner's driver runs, if it has one.
  cuda-components:
    description: Components, separated by commas. Empty for the default set.
  host-platform:
    description: linux-64, linux-aarch64, win-64, and so on. Empty for the runner's own.
  cuda-path:
    description: Where the toolkit goes. Empty for ./cuda_toolkit, or the project file's prefix.
  cuda:
    description: Like cuda-version, but with no list it means the whole toolkit.
  sub-packages:
    description: Components, as a JSON array of the installer's names.
  non-cuda-sub-packages:
    description: More of them, such as libcublas.
  lock-file:
    description: A minictk.lock, which must fit the other inputs if there are any.
  source:
    description: nvidia, or conda for conda-forge. Empty for that of the project file or lock, else the first that answers.
  compiler:
    description: auto, system, gcc or gcc@13. With gcc, the cached bundle carries the compiler too.
  driver:
    description: With system, no newer driver than the runner's is taken.
  arch:
    description: The GPU architectures to build for, such as 80,90.
  slim:
    description: Leave out static libraries that also come as shared ones, and alternative (.alt) builds.
    default: "false"
  link-only:
    description: Take only what compiling and linking need, with stubs in place of libraries.
    default: "false"
  detect:
    description: Take what the sources in the workspace use.
    default: "false"
  ld-library-path:
    description: Put the toolkit's libraries on LD_LIBRARY_PATH.
    default: "true"
  self-test:
    description: Build a kernel with the toolkit, and fail if there is no compiler for it.
    default: "false"
  use-github-cache:
    description: Restore and save a bundle.
    default: "true"
  minictk-url:
    description: The release to install if minictk is not on PATH. Empty for this repository's.
  cuda-channel:
    description: Accepted, and ignored with a warning unless it is stable.
  method:
    description: Accepted and ignored.
  linux-local-args:
    description: Accepted and ignored.
  use-local-cache:
    description: Accepted and ignored.
  log-file-suffix:
    description: Accepted and ignored.

outputs:
  CUDA_PATH:
    description: The toolkit's root.
    value: ${{ steps.activate.outputs.CUDA_PATH }}
  cuda:
    description: The whole release, such as 12.9.1.
    value: ${{ steps.activate.outputs.cuda }}
  key:
    description: The toolkit's cache key.
    value: ${{ steps.activate.outputs.key }}
  cache-hit:
    description: Whether it came from the CI cache.
    value: ${{ steps.install.outputs.hit }}

runs:
  using: composite
  steps:
    - name: Choose the toolkit
      id: plan
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action" plan
      env:
        INPUT_CUDA_VERSION: ${{ inputs.cuda-version }}
        INPUT_CUDA_COMPONENTS: ${{ inputs.cuda-components }}
        INPUT_HOST_PLATFORM: ${{ inputs.host-platform }}
        INPUT_CUDA_PATH: ${{ inputs.cuda-path }}
        INPUT_CUDA: ${{ inputs.cuda }}
        INPUT_SUB_PACKAGES: ${{ inputs.sub-packages }}
        INPUT_NON_CUDA_SUB_PACKAGES: ${{ inputs.non-cuda-sub-packages }}
        INPUT_LOCK_FILE: ${{ inputs.lock-file }}
        INPUT_SOURCE: ${{ inputs.source }}
        INPUT_COMPILER: ${{ inputs.compiler }}
        INPUT_DRIVER: ${{ inputs.driver }}
        INPUT_ARCH: ${{ inputs.arch }}
        INPUT_SLIM: ${{ inputs.slim }}
        INPUT_LINK_ONLY: ${{ inputs.link-only }}
        INPUT_DETECT: ${{ inputs.detect }}
        INPUT_CUDA_CHANNEL: ${{ inputs.cuda-channel }}
        INPUT_MINICTK_URL: ${{ inputs.minictk-url }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}

    - name: Restore its bundle
      id: restore
      if: inputs.use-github-cache == 'true'
      continue-on-error: true
      uses: actions/cache/restore@v5
      with:
        key: ${{ steps.plan.outputs.key }}
        path: .minictk-bundle.tar.zst

    - name: Install it
      id: install
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action" install
      env:
        WAS_RESTORED: ${{ steps.restore.outputs.cache-hit }}
        INPUT_SELF_TEST: ${{ inputs.self-test }}
        INPUT_USE_GITHUB_CACHE: ${{ inputs.use-github-cache }}

    # Now, not at the job's end, so that a build that fails still leaves the cache warm.
    - name: Save its bundle
      if: steps.install.outputs.packed == 'true'
      continue-on-error: true
      uses: actions/cache/save@v5
      with:
        key: ${{ steps.plan.outputs.key }}
        path: .minictk-bundle.tar.zst

    - name: Set the environment
      id: activate
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action" activate
      env:
        INPUT_CUDA_PATH: ${{ inputs.cuda-path }}
        INPUT_HOST_PLATFORM: ${{ inputs.host-platform }}
        INPUT_LD_LIBRARY_PATH: ${{ inputs.ld-library-path }}
