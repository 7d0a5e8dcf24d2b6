<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <!-- Each node is as fast as one core of this machine, and has 100 Gbit/s each way to one switch. -->
  <config>
    <prop id="smpi/host-speed" value="1Gf"/>
  </config>
  <cluster id="cluster" prefix="node" suffix="" radical="0-63" speed="1Gf" bw="12.5GBps" lat="1us"
           sharing_policy="SPLITDUPLEX"/>
</platform>
