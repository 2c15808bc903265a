"""Word problems in GSM8K's schema."""

from . import SampleFiles

TEST = [
    (
        "A bakery makes 14 trays of rolls with 12 rolls on each tray. It sells 135 rolls. How many rolls are left?",
        "The bakery makes 14 * 12 = <<14*12=168>>168 rolls.\nIt has 168 - 135 = <<168-135=33>>33 left.\n#### 33",
    ),
    (
        "A school buys 25 desks at $48 each and pays $150 for delivery. How many dollars does it pay in all?",
        "The desks cost 25 * 48 = $<<25*48=1200>>1,200.\n"
        "With delivery that is 1,200 + 150 = $<<1200+150=1350>>1,350.\n#### 1,350",
    ),
    (
        "At sunset it is 5 degrees. The temperature then falls by 2 degrees every hour. What is it after 6 hours?",
        "It falls by 2 * 6 = <<2*6=12>>12 degrees.\nSo it is 5 - 12 = <<5-12=-7>>-7 degrees.\n#### -7",
    ),
    (
        "A cyclist rides 18 km on Monday and twice as far on Tuesday. On Wednesday she rides 10 km less than on "
        "Tuesday. How many kilometres does she ride over the three days?",
        "On Tuesday she rides 2 * 18 = <<2*18=36>>36 km.\nOn Wednesday she rides 36 - 10 = <<36-10=26>>26 km.\n"
        "In all she rides 18 + 36 + 26 = <<18+36+26=80>>80 km.\n#### 80",
    ),
    (
        "A tank holds 240 litres and is three quarters full. A pump removes 15 litres a minute. "
        "How many minutes does it take to empty the tank?",
        "The tank contains 240 * 3 / 4 = <<240*3/4=180>>180 litres.\n"
        "That takes 180 / 15 = <<180/15=12>>12 minutes.\n#### 12",
    ),
]

TRAIN = [
    (
        "A gardener plants 6 rows of 9 tulips, and 7 of the tulips do not grow. How many grow?",
        "The gardener plants 6 * 9 = <<6*9=54>>54 tulips.\nOf these, 54 - 7 = <<54-7=47>>47 grow.\n#### 47",
    ),
    (
        "Four friends share a bill of $52 and a tip of $8 equally. How many dollars does each pay?",
        "Together they pay 52 + 8 = $<<52+8=60>>60.\nEach pays 60 / 4 = $<<60/4=15>>15.\n#### 15",
    ),
    (
        "A book has 210 pages. A boy has read 90, and reads 20 more each day. In how many days will he finish?",
        "He has 210 - 90 = <<210-90=120>>120 pages left.\nThey take 120 / 20 = <<120/20=6>>6 days.\n#### 6",
    ),
]


def files() -> SampleFiles:
    return {
        f"main/{split}-00000-of-00001.parquet": [{"question": question, "answer": answer} for question, answer in rows]
        for split, rows in {"test": TEST, "train": TRAIN}.items()
    }
