from bpnn.cli import main

main()
