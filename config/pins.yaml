# The yearly pins.

python:
  # For an artifact that declares no version.
  default: "3.12"
  # The versions that can be supplied, with their release dates.
  versions:
    "2.7": 2010-07-03
    "3.6": 2016-12-23
    "3.7": 2018-06-27
    "3.8": 2019-10-14
    "3.9": 2020-10-05
    "3.10": 2021-10-04
    "3.11": 2022-10-24
    "3.12": 2023-10-02
    "3.13": 2024-10-07
    "3.14": 2025-10-07
  # Installed beside each interpreter. Old code imports pkg_resources, which setuptools dropped.
  beside_interpreter: [pip, setuptools <81]
  # Older kernels do not start under a current client.
  kernel: ipykernel>=4.8
  # Dates to try when a library has changed and nothing dates the artifact.
  fallback_dates: [2023-06-01, 2021-06-01, 2019-12-01]
  # These take too long to build from source, so only their wheels are considered.
  never_build: [numpy, scipy, pandas, matplotlib, scikit-learn, scikit-image, statsmodels, h5py,
    numba, llvmlite, pillow, pyzmq, pyarrow, lxml, grpcio, cryptography, opencv-python,
    opencv-python-headless, tables, xgboost, kiwisolver, contourpy, debugpy]
  # Taken from conda-forge when it has them: CPU builds, and packages that need system libraries.
  from_conda:
    torch: pytorch-cpu
    torchvision: torchvision
    rpy2: rpy2
    pygraphviz: pygraphviz
    mpi4py: mpi4py
    gdal: gdal
    pycairo: pycairo
    graph-tool: graph-tool
    openmm: openmm
  # More import names, beyond the python plugin's own table, such as `cv2: opencv-python`.
  imports: {}
  # What `stillruns pull` prepares, each with a kernel.
  common:
    - [numpy, pandas, matplotlib, scipy, scikit-learn]

conda:
  # Newer compilers refuse much older C, and old Pythons need crypt.h.
  compilers: [gcc 12.*, gxx 12.*, gfortran 12.*, sysroot_linux-64 2.28.*, binutils, pkg-config,
    libxcrypt, zlib]
  # The conda-forge package for each command. `compilers` stands for the list above.
  programs:
    {cc: compilers, gcc: compilers, c++: compilers, g++: compilers, gfortran: compilers,
     ld: compilers, ar: compilers, pkg-config: compilers, clang: clang, clang++: clangxx,
     cmake: cmake, ninja: ninja, autoconf: autoconf, automake: automake, bison: bison, flex: flex,
     m4: m4, swig: swig, cargo: rust, rustc: rust, go: go, java: openjdk, javac: openjdk,
     mvn: maven, node: nodejs, nodejs: nodejs, npm: nodejs, perl: perl, ruby: ruby, julia: julia,
     octave: octave, R: r-base, Rscript: r-base, dot: graphviz, neato: graphviz, sfdp: graphviz,
     fdp: graphviz, circo: graphviz, twopi: graphviz, ffmpeg: ffmpeg, ffprobe: ffmpeg,
     convert: imagemagick, magick: imagemagick, gnuplot: gnuplot, gs: ghostscript, pandoc: pandoc,
     pdftotext: poppler, pdftoppm: poppler, tesseract: tesseract, sox: sox, git: git, curl: curl,
     wget: wget, rsync: rsync, jq: jq, bc: bc, zip: zip, 7z: p7zip, zstd: zstd, pigz: pigz,
     file: file, patch: patch, tree: tree, time: time, parallel: parallel, ps: procps-ng,
     free: procps-ng, pkill: procps-ng, sqlite3: sqlite, mpirun: openmpi, mpiexec: openmpi,
     openssl: openssl, protoc: libprotobuf, zsh: zsh}
  # What `conda env export` lists of the authors' system. The solver supplies its own.
  system_packages: ["_*", "lib*", "m2w64-*", "m2-*", "msys2-*", "vc", "vc14_*", "vs20*", "ucrt",
    "win*", "pywin*", "appnope", "python.app", "icc_rt", "intel-openmp", "mkl*", "blas",
    "ld_impl_*", "ca-certificates", "openssl", "sqlite", "readline", "ncurses", "tk", "xz", "zlib",
    "bzip2", "icu", "jpeg", "freetype", "fontconfig", "glib", "dbus", "expat", "gst*", "pcre*",
    "qt", "qt-*", "sip", "zeromq", "zstd", "lz4-c", "xorg-*", "tzdata", "llvm-openmp", "python_abi",
    "cudatoolkit", "cudnn", "cuda*", "pytorch-cuda", "cpuonly", "anaconda*", "conda*",
    "navigator-updater", "console_shortcut", "powershell_shortcut"]
