name: shop
description: A program of one's own that uses the eks-platform components
runtime: python
