"""Detectors of anomalies in one series."""

from aeon_ordinal.anomaly_detection._trep import TRepAnomalyDetector

__all__ = ["TRepAnomalyDetector"]
