from stillruns.cli import main

main()
