"""The baseline for `live`: a page of ordinary Streamlit, with four charts of five curves and nothing to compute."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

st.set_page_config(layout="wide")
p = st.sidebar.slider("p", 0.0, 2.0, 1.0, 0.01)
for chart, column in enumerate(st.columns(2) * 2):
    curves = [go.Scatter(y=np.sin(p * np.linspace(0, chart + pace, 500))) for pace in range(1, 6)]
    column.plotly_chart(go.Figure(curves, {"height": 300}), key=str(chart))
