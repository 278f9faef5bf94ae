"""Figures and pages, made from tables that have passed the privacy filter. Computes nothing."""
