from bmn.cli.main import main

main()
