"""All shared Streamlit code, the scheduler and the browser glue."""
