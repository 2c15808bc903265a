"""Questions on made-up tables in TableBench's schema, with instructions laid out like upstream's."""

from ...base import Record
from ...benchmarks.tablebench import MANNER, TABLE_LEAD_IN
from . import SampleFiles

ORCHARDS = {
    "columns": ["orchard", "trees", "harvest (t)", "price per kg", "organic since"],
    "data": [
        ["Hilltop", 120, 18.5, "1.50", 2015],
        ["Riverside", 200, 31.0, "1.20", None],
        ["Old Mill", 80, 11.5, "2.00", 2009],
        ["Southfield", 160, 24.0, "1.35", None],
    ],
}
LIBRARY = {
    "columns": ["year", "visitors", "loans", "opening days"],
    "data": [[2019, 4000, 9100, 250], [2020, 4500, 9900, 248], [2021, 5000, 11200, 251], [2022, 5500, 12000, 25]],
}
FERRIES = {
    "columns": ["route", "code", "distance\n(km)", "minutes", "days"],
    "data": [
        ["North Pier – Seal Rock", "007", 12, 30, "Mon | Thu"],
        ["North Pier – Long Sand", "012", 20, 50, "daily"],
        ["Long Sand – Gull Bay", "031", 8, 20, "Sat"],
    ],
}

# The table, the subtype, the question and the answer.
QUESTIONS = {
    "FactChecking": [
        (ORCHARDS, "MatchBased", "Which orchard has 80 trees?", "Old Mill"),
        (FERRIES, "MatchBased", "What is the code of the route that runs daily?", "012"),
        (LIBRARY, "Multi-hop FactChecking", "How many loans were made in the year with 5000 visitors?", "11200"),
    ],
    "NumericalReasoning": [
        (ORCHARDS, "Aggregation", "How many trees do the four orchards have in all?", "560"),
        (LIBRARY, "ArithmeticCalculation", "How many more loans were there in 2022 than in 2019?", "2900"),
        (FERRIES, "Counting", "How many routes take more than 25 minutes?", "2"),
    ],
    "DataAnalysis": [
        (LIBRARY, "TrendForecasting", "If the trend holds, how many visitors will come in 2023?", "6000"),
        (LIBRARY, "AnomalyDetection", "In which year does the number of opening days look like a mistake?", "2022"),
        (FERRIES, "CorrelationAnalysis", "What is the correlation coefficient of distance and minutes?", "1"),
    ],
}

# The table, the chart type, the question and the plotted series.
CHARTS = [
    (ORCHARDS, "bar", "Draw a bar chart of the number of trees in each orchard.", [120, 200, 80, 160]),
    (LIBRARY, "line", "Draw a line chart of the visitors in each year.", [4000, 4500, 5000, 5500]),
    (FERRIES, "pie", "Draw a pie chart of the minutes that the routes take.", [30, 50, 20]),
]

TEXT_FORMAT = "Answer from the table. Your last line must have this form:\nFinal Answer: <a number or a name>"
CHART_FORMAT = (
    "The table is saved as table.csv. Answer with one ```python block that reads it with pandas, "
    "draws with matplotlib and ends in plt.show()."
)


def _record(qtype: str, table: object, qsubtype: str, question: str, answer: str) -> Record:
    answer_format = CHART_FORMAT if qtype == "Visualization" else TEXT_FORMAT
    return {
        "qtype": qtype,
        "qsubtype": qsubtype,
        "table": table,
        "question": question,
        "answer": answer,
        "instruction_type": "DP",
        "instruction": f"{answer_format}\n{MANNER['direct']}\n{TABLE_LEAD_IN} \n{table}\n\nQuestion: {question}\n",
    }


def files() -> SampleFiles:
    records = [_record(qtype, *row) for qtype, rows in QUESTIONS.items() for row in rows]
    for table, chart_type, question, values in CHARTS:
        chart = _record("Visualization", table, "ChartGeneration", question, f"y_references = {[values]}")
        records.append({**chart, "chart_type": chart_type})
    return {"TableBench_DP.jsonl": [{"id": f"table{number}", **record} for number, record in enumerate(records)]}
