# The conda-forge packages behind each NAME.lock.json here. `nox -s lock` writes the locks.

# The sandbox's root, under both engines.
base:
  - sysroot_linux-64 2.34.*
  - ca-certificates
  - tzdata
  - bash
  - coreutils
  - diffutils
  - findutils
  - gawk
  - grep
  - make
  - sed
  - which
  - bzip2
  - gzip
  - tar
  - unzip
  - xz
  # Libraries that wheels expect a Linux desktop to have
  - libexpat
  - libgl
  - libglib
  - libgomp
  - libstdcxx
  - libzlib
  - xorg-libsm
  - xorg-libxext
  - xorg-libxrender

# For a host that has no bubblewrap, or an old one.
bubblewrap:
  - bubblewrap

# Mounted for source builds: the relay to the indexes runs on this Python.
builder:
  - python 3.12.*
  - uv

# Mounted for notebooks. It is apart from the artifact's packages, so their age cannot break it.
notebook-client:
  - python 3.12.*
  - nbclient
