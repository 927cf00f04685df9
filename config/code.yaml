# Files that count as analysis code even when no enabled plugin can run them. An artifact that
# holds some, and has no step, is `needs-more` and not `nothing-to-run`.
suffixes: [.py, .ipynb, .r, .rmd, .qmd, .rnw, .sh, .jl, .m, .mlx, .nb, .do, .sas, .sps, .pl, .rb,
  .c, .cc, .cpp, .cu, .f, .f90, .go, .hs, .java, .ml, .rs, .scala, .v, .nf, .ijm, .stan]
