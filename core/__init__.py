"""What the stages share: records, settings, the workspace, images and model clients."""
