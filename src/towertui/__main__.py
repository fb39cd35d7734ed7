from towertui.cli import main

main()
