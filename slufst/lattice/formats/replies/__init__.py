"""The JSON replies of recognition services, a module each.

A module has two functions of a `Reply`: `recognises`, and `phrases`, which yields what is final in it. An event or a
partial result yields nothing, silence yields an empty phrase, and a failure raises the service's own message.
"""
