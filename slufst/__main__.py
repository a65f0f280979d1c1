from slufst.cli import main

main(prog_name="slufst")
