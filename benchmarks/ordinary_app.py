"""The baseline for `live`: plain Streamlit, one slider and one chart, with nothing to compute."""

import numpy as np
import streamlit as st

p = st.slider("p", 0.0, 2.0, 1.0, 0.01)
st.plotly_chart({"data": [{"y": (p * np.sqrt(np.arange(500))).tolist()}]})
