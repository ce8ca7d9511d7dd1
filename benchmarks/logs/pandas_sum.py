"""Prints the joules in an nvidia-smi log, by the trapezoid rule for each GPU."""

import sys

import pandas as pd


def joules(path: str) -> float:
    log = pd.read_csv(path, usecols=["timestamp", "index", "power.draw [W]"], skipinitialspace=True)
    log["time"] = pd.to_datetime(log["timestamp"], format="%Y/%m/%d %H:%M:%S.%f")
    power = log["power.draw [W]"]
    log["watts"] = power if pd.api.types.is_numeric_dtype(power) else power.str[:-2].astype(float)
    total = 0.0
    for _, gpu in log[["index", "time", "watts"]].groupby("index"):
        seconds = gpu["time"].diff().dt.total_seconds()
        total += float((seconds * (gpu["watts"] + gpu["watts"].shift()) / 2).sum())
    return total


if __name__ == "__main__":
    print(joules(sys.argv[1]))
