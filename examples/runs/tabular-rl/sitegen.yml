title: Three tabular methods on three tasks
