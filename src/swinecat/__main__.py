from swinecat.cli.app import main

main()
