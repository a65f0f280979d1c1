"""The compiled domains that come with slufst."""
