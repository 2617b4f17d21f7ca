from spot_diff_bench.cli import main

if __name__ == "__main__":
    main(prog_name="spot_diff_bench")
