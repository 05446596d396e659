"""Markdown pages, Bokeh figures and the data files behind them."""
