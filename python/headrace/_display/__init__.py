"""Flows, results, FlowFiles and traces as pictures and as HTML. Nothing here is imported until one is shown."""
